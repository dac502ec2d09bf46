// A link's URL fragment: "v", the state version, "." and then the state as JSON, zlib-compressed, in unpadded base64url.
// Users keep links, so a new format takes a new version number, and every earlier version must still open.

import { strFromU8, strToU8, unzlibSync, zlibSync } from "fflate";
import { STATE_VERSION, migrateState } from "./state.js";

const MAX_STATE_BYTES = 8 << 20;
const BASE64_OPTIONS = { alphabet: "base64url", omitPadding: true };

export function encodeFragment(state) {
  return `#v${STATE_VERSION}.${zlibSync(strToU8(JSON.stringify(state))).toBase64(BASE64_OPTIONS)}`;
}

/** Return the state in `fragment`. Throw an Error with a message for the user if there is none. */
export function decodeFragment(fragment) {
  const [, version, base64] = fragment.match(/^#v(\d+)\.([\w-]*)/) ?? [];
  if (Number(version) > STATE_VERSION) {
    throw new Error("This link was made by a later release of dicewright. Update dicewright to open it.");
  }
  try {
    const compressed = Uint8Array.fromBase64(base64, BASE64_OPTIONS);
    const json = unzlibSync(compressed, { out: new Uint8Array(MAX_STATE_BYTES) });
    // fflate does not verify the Adler-32 checksum, and a corrupted link must not open as another program.
    const getChecksum = (bytes) => String(bytes.slice(-4));
    if (getChecksum(zlibSync(json, { level: 0 })) === getChecksum(compressed)) {
      return migrateState(JSON.parse(strFromU8(json)), Number(version));
    }
  } catch {
    // Every decoding failure gets the same message.
  }
  throw new Error("This link is damaged, perhaps truncated when it was copied.");
}

export const createLink = (state) => new URL(encodeFragment(state), location.href).href;
