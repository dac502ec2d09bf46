// Sends requests to the handler on the local server. Closing the connection cancels the computation.

export const getLoadingMessage = () => null;

export async function sendRequest(request, signal) {
  try {
    const response = await fetch("answer", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
      signal,
    });
    return await response.json();
  } catch {
    const hint = "Start it again with `dicewright serve`. Your work is kept in this page.";
    return { error: { message: "The server does not respond.", hint, retry: true, disconnected: true } };
  }
}
