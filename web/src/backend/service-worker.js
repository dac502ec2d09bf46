// Caches the static site for offline use. build.js defines BUILD_ID and SITE_PATHS, every file but index.html.
// Those paths contain a version or a content hash, so a cached copy is never stale.

const CACHE_PREFIX = `dicewright ${registration.scope} `;
const CACHE_NAME = CACHE_PREFIX + BUILD_ID;
const NAVIGATION_TIMEOUT_MS = 3000;
const INDEX_URLS = [registration.scope, `${registration.scope}index.html`];

async function cacheSite() {
  const cache = await caches.open(CACHE_NAME);
  for (const path of SITE_PATHS) {
    const cachedResponse = await caches.match(path);
    await (cachedResponse ? cache.put(path, cachedResponse) : cache.add(path));
  }
  await cache.add(new Request(registration.scope, { cache: "no-cache" }));
}

async function deleteEarlierBuilds() {
  for (const name of await caches.keys()) {
    if (name.startsWith(CACHE_PREFIX) && name !== CACHE_NAME) await caches.delete(name);
  }
  await clients.claim();
}

/** Prefer the network, so that a new release is used at once. */
async function fetchIndex(request) {
  const cachedResponse = await caches.match(registration.scope, { cacheName: CACHE_NAME });
  const timeout = new Promise((resolve) => setTimeout(resolve, NAVIGATION_TIMEOUT_MS));
  const networkResponse = fetch(request);
  const response = await Promise.race([networkResponse.catch(() => null), timeout]);
  return response?.ok ? response : (cachedResponse ?? networkResponse);
}

async function fetchAsset(request) {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

addEventListener("install", (event) => event.waitUntil(cacheSite()));
addEventListener("activate", (event) => event.waitUntil(deleteEarlierBuilds()));
addEventListener("fetch", (event) => {
  const isIndex = INDEX_URLS.includes(event.request.url.split(/[?#]/)[0]);
  event.respondWith(isIndex ? fetchIndex(event.request) : fetchAsset(event.request));
});
