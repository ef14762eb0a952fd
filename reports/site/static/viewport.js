// Zooms and pans an SVG by changing its viewBox.
"use strict";

class Viewport {
  constructor(svg) {
    this.svg = svg;
    this.whole = svg.getAttribute("viewBox");
    this.dragged = false;
    let grabbed = null;
    svg.addEventListener("pointerdown", (event) => {
      grabbed = { at: this.pointOf(event), x: event.clientX, y: event.clientY };
      this.dragged = false;
    });
    svg.addEventListener("pointermove", (event) => {
      if (!grabbed || !event.buttons) return;
      this.dragged ||= Math.hypot(event.clientX - grabbed.x, event.clientY - grabbed.y) > 4;
      if (!this.dragged) return;
      const now = this.pointOf(event);
      this.box.x += grabbed.at.x - now.x;
      this.box.y += grabbed.at.y - now.y;
    });
    window.addEventListener("pointerup", () => (grabbed = null));
    // A plain scroll is left to the page. A pinch on a trackpad arrives with Ctrl.
    svg.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(Math.max(-30, Math.min(30, -event.deltaY)) / 100), this.pointOf(event));
    });
  }

  get box() {
    return this.svg.viewBox.baseVal;
  }

  pointOf(event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  zoom(factor, about) {
    const { x, y, width, height } = this.box;
    if (width / factor < 0.5 || width / factor > 2 * this.whole.split(" ")[2]) return;
    about ??= { x: x + width / 2, y: y + height / 2 };
    const corner = [about.x - (about.x - x) / factor, about.y - (about.y - y) / factor];
    this.svg.setAttribute("viewBox", [...corner, width / factor, height / factor].join(" "));
  }

  reset() {
    this.svg.setAttribute("viewBox", this.whole);
  }

  bringIntoView(shape) {
    const [frame, its] = [this.svg.getBoundingClientRect(), shape.getBoundingClientRect()];
    const inside = its.right > frame.left && its.left < frame.right && its.bottom > frame.top && its.top < frame.bottom;
    if (!inside) this.reset();
  }
}
