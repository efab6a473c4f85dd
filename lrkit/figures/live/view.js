// The browser's side of a live figure. It displays the frames that view.py renders, and sends
// requests: resize, pointer, slide (a slider is dragged), input (a typed value), play (one step)
// and refine (full resolution).

const REFINE_DELAY_MS = 150;
const RESIZE_DELAY_MS = 80;
const REQUEST_TIMEOUT_MS = 10_000;
const MAX_IN_FLIGHT = 2; // the kernel renders a frame while the browser displays the last
const MAX_PIXEL_RATIO = 3;
const VERTICAL_MARGIN = 16;
const CHUNK_SIZE = 8192; // within the limit on the number of function arguments

/** Limits the requests in flight and merges the rest, so that a slow kernel has no backlog. */
class RequestQueue {
  #model;
  #pending = [];
  #inFlightIds = [];
  #timeout;

  constructor(model) {
    this.#model = model;
  }

  get isIdle() {
    return this.#inFlightIds.length === 0;
  }

  addRequest(request) {
    const isSuperseded = (other) =>
      other.type === request.type && other.kind === request.kind && other.slider === request.slider;
    if (request.type !== "input" && (request.kind ?? "move") === "move") {
      // A request may not move past a press, a release or a typed value.
      const barrier = this.#pending.findLastIndex(
        ({ type, kind = "move" }) => type === "input" || kind !== "move",
      );
      this.#pending = this.#pending.filter((other, i) => i <= barrier || !isSuperseded(other));
    }
    this.#pending.push(request);
    this.#sendRequests();
  }

  acknowledgeRequest(id) {
    this.#inFlightIds.splice(0, this.#inFlightIds.indexOf(id) + 1);
    if (this.isIdle) clearTimeout(this.#timeout);
    this.#sendRequests();
  }

  #sendRequests() {
    while (this.#pending.length && this.#inFlightIds.length < MAX_IN_FLIGHT) {
      const id = Math.random();
      this.#inFlightIds.push(id);
      this.#model.send({ ...this.#pending.shift(), id });
      // A reply is lost if the connection drops.
      clearTimeout(this.#timeout);
      this.#timeout = setTimeout(() => this.acknowledgeRequest(id), REQUEST_TIMEOUT_MS);
    }
  }
}

/** A data URL loads in the page's own process. A blob URL needs a round trip to the browser's. */
function makeDataUrl({ buffer, byteOffset, byteLength }) {
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  let binary = "";
  for (let start = 0; start < byteLength; start += CHUNK_SIZE) {
    binary += String.fromCharCode.apply(null, bytes.subarray(start, start + CHUNK_SIZE));
  }
  return `data:image/jpeg;base64,${btoa(binary)}`;
}

/** Returns a function that shows a frame's image. Of two in one screen refresh, the second waits. */
function makeImagePresenter(image) {
  let isPaintPending = false;
  let waitingFrame = null;
  return function showImage(frame) {
    waitingFrame = isPaintPending ? frame : null;
    if (isPaintPending) return;
    image.src = makeDataUrl(frame.image);
    image.classList.toggle("lrkit-draft", frame.is_draft);
    isPaintPending = true;
    requestAnimationFrame(() => {
      isPaintPending = false;
      if (waitingFrame) setTimeout(() => waitingFrame && showImage(waitingFrame));
    });
  };
}

function appendElement(parent, tag, className) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

/** Reports presses, moves and releases on `region`, in fractions of its size from bottom left. */
function trackPointer(region, sendEvent) {
  let activeId = null;
  let position;
  const clip = (fraction) => Math.min(Math.max(fraction, 0), 1);
  const reportEvent = (kind, event) => {
    const box = region.getBoundingClientRect();
    if (event) {
      const x = clip((event.clientX - box.left) / box.width);
      position = { x, y: clip((box.bottom - event.clientY) / box.height) };
    }
    sendEvent({ kind, ...position });
  };
  region.onpointerdown = (event) => {
    if (event.button !== 0 || activeId !== null) return;
    event.preventDefault(); // JupyterLab would select the cell and scroll it
    activeId = event.pointerId;
    region.setPointerCapture(activeId);
    reportEvent("press", event);
  };
  region.onpointermove = (event) => {
    if (event.pointerId === activeId) reportEvent("move", event);
  };
  region.onpointerup = region.onpointercancel = (event) => {
    if (event.pointerId !== activeId) return;
    activeId = null;
    reportEvent("release", event.type === "pointerup" ? event : null);
  };
}

/** Adds what an ipywidgets SelectionSlider lacks: ARIA attributes, and handling of typed text. */
function enhanceSlider(element, { label, is_choice, min, max, field_width }, submitText) {
  const handle = element.querySelector(".noUi-handle");
  const field = element.querySelector(".widget-readout");
  let currentText;
  element.querySelector(".noUi-target").noUiSlider.on("update.lrkit", ([index]) => {
    currentText = field.textContent;
    handle.ariaValueMin = min;
    handle.ariaValueMax = max;
    handle.ariaValueNow = is_choice ? index : currentText;
    handle.ariaValueText = currentText;
  });
  handle.ariaLabel = field.ariaLabel = label;
  Object.assign(field, { role: "textbox", spellcheck: false });
  field.dataset.lmSuppressShortcuts = "true";
  field.style.minWidth = `${field_width}ch`; // a change of width would move the track

  // The field shows a typed value only after the kernel has applied it.
  const commitText = () => {
    const text = field.textContent.trim();
    if (text === currentText) return;
    field.textContent = currentText;
    submitText(text);
  };
  field.onfocus = () => requestAnimationFrame(() => getSelection().selectAllChildren(field));
  field.onblur = commitText;
  field.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") field.textContent = currentText;
    handle.focus();
  };
}

/** Reports the index of each stop that a drag passes, and then the release. */
function trackSlider(element, sendEvent) {
  const slider = element.querySelector(".noUi-target").noUiSlider;
  let lastIndex = null; // null except during a drag
  // With the pointer captured, the browser does not hit-test the page on each move.
  const handle = element.querySelector(".noUi-handle");
  handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
  slider.on("start.lrkit", ([index]) => (lastIndex = index));
  slider.on("slide.lrkit", ([index]) => {
    if (lastIndex === null || index === lastIndex) return;
    lastIndex = index;
    sendEvent({ kind: "move", index });
  });
  slider.on("end.lrkit", () => {
    lastIndex = null;
    sendEvent({ kind: "release" });
  });
}

function render({ model, el }) {
  const queue = new RequestQueue(model);
  el.classList.add("lrkit-frame");
  const text = appendElement(el, "div", "lrkit-text");
  const readout = Object.assign(appendElement(text, "div", "lrkit-readout"), { role: "status" });
  const error = Object.assign(appendElement(text, "div", "lrkit-error"), { role: "alert" });
  const stage = appendElement(el, "div", "lrkit-stage");
  const image = appendElement(stage, "img", "lrkit-image");
  Object.assign(image, { alt: model.get("alt"), draggable: false });
  const showImage = makeImagePresenter(image);

  let isDragging = false;
  let isVisible = false;
  let reportedSize = "";
  let playInterval = null;
  let playTimer, refineTimer, resizeTimer;

  const findSliderElements = () =>
    el.closest(".lrkit-figure")?.querySelectorAll(".widget-slider") ?? [];

  function sendDragRequest(request) {
    isDragging = request.kind !== "release";
    queue.addRequest(request);
    if (!isDragging) scheduleResize();
  }

  const regions = model.get("frame").regions.map((_, panel) => {
    const region = appendElement(stage, "div", "lrkit-region");
    trackPointer(region, (event) => sendDragRequest({ type: "pointer", panel, ...event }));
    return region;
  });

  function showFrame() {
    const frame = model.get("frame");
    queue.acknowledgeRequest(frame.request_id);
    showImage(frame);
    stage.style.width = `${frame.width}px`;
    stage.style.aspectRatio = `${frame.width} / ${frame.height}`;
    frame.regions.forEach((bounds, index) => {
      const [left, bottom, width, height] = bounds.map((fraction) => `${100 * fraction}%`);
      Object.assign(regions[index].style, { left, bottom, width, height });
    });
    frame.slider_indexes.forEach((index, position) => {
      const slider = findSliderElements()[position]?.querySelector(".noUi-target").noUiSlider;
      if (slider && slider.get() !== index) slider.set(index);
    });
    readout.ariaBusy = frame.play_interval !== null || isDragging;
    if (readout.textContent !== frame.readout) readout.textContent = frame.readout;
    if (error.textContent !== frame.error) error.textContent = frame.error;
    setPlayInterval(frame.play_interval);
    scheduleRefinement();
  }

  /** Requests one playback step every `seconds`, or none if it is null. */
  function setPlayInterval(seconds) {
    if (seconds === playInterval) return;
    playInterval = seconds;
    clearInterval(playTimer);
    if (seconds) playTimer = setInterval(() => queue.addRequest({ type: "play" }), 1000 * seconds);
  }

  /** Schedules a frame at the device's resolution, once the input has stopped. */
  function scheduleRefinement() {
    clearTimeout(refineTimer);
    const frame = model.get("frame");
    const pixelRatio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    if (!queue.isIdle || !isVisible || isDragging || playInterval) return;
    if (frame.is_draft || frame.pixel_ratio < pixelRatio) {
      const request = { type: "refine", pixel_ratio: pixelRatio };
      refineTimer = setTimeout(() => queue.addRequest(request), REFINE_DELAY_MS);
    }
  }

  function reportSize() {
    const root = el.closest(".lrkit-figure");
    if (!root || !isVisible || isDragging || !el.clientWidth) return;
    // Other front ends size their output frame to its content, so they impose no height limit.
    const notebook = el.closest(".jp-WindowedPanel-outer");
    const otherHeight = root.offsetHeight - stage.offsetHeight + VERTICAL_MARGIN;
    const size = {
      width: Math.floor(el.getBoundingClientRect().width),
      max_height: notebook ? notebook.clientHeight - otherHeight : null,
    };
    if (JSON.stringify(size) === reportedSize) return scheduleRefinement();
    reportedSize = JSON.stringify(size);
    queue.addRequest({ type: "resize", ...size });
  }

  function scheduleResize() {
    clearTimeout(resizeTimer);
    resizeTimer = setTimeout(reportSize, RESIZE_DELAY_MS);
  }

  // The sliders are sibling views, which may be attached before or after this one.
  const enhancedSliders = new WeakSet();
  function enhanceSliders() {
    const elements = findSliderElements();
    const sliders = model.get("sliders");
    if (elements.length !== sliders.length) return;
    elements.forEach((element, index) => {
      if (enhancedSliders.has(element)) return;
      enhancedSliders.add(element);
      const slider = sliders[index].name;
      enhanceSlider(element, sliders[index], (text) =>
        queue.addRequest({ type: "input", slider, text }),
      );
      trackSlider(element, (event) => sendDragRequest({ type: "slide", slider, ...event }));
    });
  }

  // At a given width the text area only grows, so that the image does not move up and down.
  let textWidth = 0;
  const resizeObserver = new ResizeObserver(() => {
    requestAnimationFrame(() => {
      if (text.clientWidth !== textWidth) text.style.minHeight = "";
      textWidth = text.clientWidth;
      const minHeight = parseFloat(text.style.minHeight) || 0;
      text.style.minHeight = `${Math.max(minHeight, readout.offsetHeight)}px`;
    });
    enhanceSliders();
    scheduleResize();
  });
  resizeObserver.observe(text);
  // Figures outside the viewport request nothing, which keeps Run All fast.
  const visibilityObserver = new IntersectionObserver((entries) => {
    isVisible = entries.at(-1).isIntersecting;
    for (const selector of [".lrkit-figure", ".jp-WindowedPanel-outer"]) {
      if (el.closest(selector)) resizeObserver.observe(el.closest(selector));
    }
    enhanceSliders();
    scheduleResize();
  });
  visibilityObserver.observe(el);

  model.on("change:frame", showFrame);
  showFrame();
  return () => {
    model.off("change:frame", showFrame);
    resizeObserver.disconnect();
    visibilityObserver.disconnect();
    setPlayInterval(null);
    [refineTimer, resizeTimer].forEach(clearTimeout);
  };
}

export default { render };
