// Records when input events occur, and when the browser is ready to paint each kernel reply.
() => {
  const QUIET_MS = 60;
  const REPLY_TIMEOUT_MS = 500;
  let inputTime = 0;
  let lastRefreshTime;
  const paintTimes = [];
  const recordPaint = (image) =>
    requestAnimationFrame((refreshTime) => {
      if (image && !image.complete) return recordPaint(image);
      // Two replies within one screen refresh are one frame.
      if (refreshTime !== lastRefreshTime) paintTimes.push(performance.now());
      lastRefreshTime = refreshTime;
    });

  // Returns the paint times since the last call, relative to the last input event.
  window.collectPaintTimes = async () => {
    const isSettled = () => {
      const lastPaintTime = paintTimes.at(-1) ?? 0;
      const elapsed = performance.now() - Math.max(inputTime, lastPaintTime);
      return !isKernelBusy && elapsed > (lastPaintTime > inputTime ? QUIET_MS : REPLY_TIMEOUT_MS);
    };
    while (!isSettled()) await new Promise((resolve) => setTimeout(resolve, 20));
    return paintTimes.splice(0).map((time) => time - inputTime);
  };

  // Each step of `path` is a CSS selector and an index among its matches.
  window.findElement = (path) =>
    path.reduce((parent, [selector, index]) => parent.querySelectorAll(selector)[index], document);

  for (const type of ["keydown", "pointermove", "click"]) {
    addEventListener(type, () => (inputTime = performance.now()), true);
  }
  // A figure replies with a draft image, which it later refines. The empty callback sends text.
  // The `load` event is no measure: it fires after the paint, and a new `src` cancels it.
  for (const image of document.querySelectorAll(".lrkit-image")) {
    const recordDraft = () => image.classList.contains("lrkit-draft") && recordPaint(image);
    new MutationObserver(recordDraft).observe(image, { attributeFilter: ["src"] });
  }
  for (const reply of document.querySelectorAll(".baseline .widget-html")) {
    new MutationObserver(() => recordPaint()).observe(reply, { childList: true, subtree: true });
  }
}
