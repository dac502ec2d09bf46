// A printable card, which is a complete HTML document.

import { useRef } from "preact/hooks";
import { Icon, downloadFile } from "../controls.jsx";

/** The sandboxed frame can be measured and printed, and runs no script. `children` are extra buttons. */
export function Card({ html, children }) {
  const frameRef = useRef();
  function trackContentHeight() {
    const { documentElement } = frameRef.current.contentDocument;
    new ResizeObserver(() => {
      if (frameRef.current) frameRef.current.style.height = `${documentElement.offsetHeight}px`;
    }).observe(documentElement);
  }
  return (
    <>
      <div class="toolbar">
        <h3>The card</h3>
        <div class="buttons">
          {children}
          <button onClick={() => downloadFile("card.html", "text/html", html)}>
            <Icon name="download" />
            Save
          </button>
          <button onClick={() => frameRef.current.contentWindow.print()}>Print</button>
        </div>
      </div>
      <iframe
        key={html}
        title="The card"
        ref={frameRef}
        sandbox="allow-same-origin allow-modals"
        srcdoc={html}
        onLoad={trackContentHeight}
      />
    </>
  );
}
