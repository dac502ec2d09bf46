// Keeps the keyboard focus in place when the focused element is removed or disabled.

const getLabel = (element) => element.ariaLabel ?? element.textContent;

/**
 * Focus moves within the nearest surviving ancestor that has `data-focus-scope`: to the button with the same
 * label, or else to the first element with `data-focus-fallback`, or else to that ancestor.
 */
export function installFocusRecovery() {
  let focusPath = []; // the focused element, then its ancestors
  addEventListener("focusin", (event) => (focusPath = event.composedPath()));
  addEventListener("pointerdown", () => (focusPath = []));
  new MutationObserver(() => {
    const [element] = focusPath;
    if (!element || (element.isConnected && !element.disabled)) return;
    if (![element, document.body].includes(document.activeElement)) return;
    const scope = focusPath.find((node) => node.isConnected && node.matches?.("[data-focus-scope]"));
    if (!scope) return;
    const buttons = [...scope.querySelectorAll("button:enabled")];
    const replacement =
      buttons.find((button) => getLabel(button) === getLabel(element)) ??
      scope.querySelector("[data-focus-fallback]:enabled");
    if (!replacement) scope.tabIndex = -1;
    (replacement ?? scope).focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}
