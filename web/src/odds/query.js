// Evaluation of the Odds tab's input, in two steps: find the parameters, then compute with their values.

import { sendRequest } from "backend";
import { createDiscoveryRequest, createOddsRequest } from "./requests.js";

let lastDiscovery; // {key, declarations}; a dragged slider needs only the second step

/**
 * A `send` function for `useQuery`. The result also has the `request` that produced it.
 * `onDeclarations` is called as soon as the parameters are known.
 */
export async function sendOddsInput(input, signal, onDeclarations) {
  const discoveryRequest = createDiscoveryRequest(input);
  const key = JSON.stringify(discoveryRequest);
  if (key !== lastDiscovery?.key) {
    const response = discoveryRequest
      ? await sendRequest(discoveryRequest, signal)
      : { answer: { parameters: [] } };
    if (!response.answer || signal.aborted) return response;
    lastDiscovery = { key, declarations: response.answer.parameters };
  }
  const { declarations } = lastDiscovery;
  onDeclarations?.(declarations);
  const request = createOddsRequest(input, declarations);
  const { answer, error } = await sendRequest(request, signal);
  return { answer: answer && { ...answer, request }, error };
}
