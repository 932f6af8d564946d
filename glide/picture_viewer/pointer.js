// The mouse in a pane of the viewer: a drag pans or moves the divider, the wheel zooms, and a click picks a pixel.

const CLICK_SLACK = 3;
const DIVIDER_REACH = 12;
const WHEEL_PER_STEP = 40;

export function listenToPointer(viewer, canvas) {
  let drag = null;
  const pixelAt = (event) => {
    const { zoom, left, top } = viewer.placement(canvas);
    const [x, y] = [Math.floor((event.offsetX - left) / zoom), Math.floor((event.offsetY - top) / zoom)];
    return x >= 0 && y >= 0 && x < viewer.width && y < viewer.height ? [x, y] : null;
  };

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    const from = viewer.placement(canvas);
    const onDivider = viewer.mode === "slide" &&
      Math.abs(event.offsetX - from.width * viewer.slider.value) < DIVIDER_REACH;
    drag = { x: event.offsetX, y: event.offsetY, from, onDivider, moved: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (drag) {
      const { width, height, zoom, left, top } = drag.from;
      const [across, down] = [event.offsetX - drag.x, event.offsetY - drag.y];
      drag.moved ||= Math.hypot(across, down) > CLICK_SLACK;
      if (drag.onDivider) viewer.slider.value = event.offsetX / width;
      else if (drag.moved) viewer.state.centre = [(width / 2 - left - across) / zoom, (height / 2 - top - down) / zoom];
    }
    viewer.state.cursor = pixelAt(event);
    viewer.render();
  };
  canvas.onpointerup = (event) => {
    if (drag?.moved) viewer.change({});
    else if (drag) viewer.click(pixelAt(event));
    drag = null;
  };
  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerleave = () => {
    viewer.state.cursor = null;
    viewer.render();
  };

  let wheel = 0; // A touchpad sends many small turns.
  canvas.onwheel = (event) => {
    event.preventDefault();
    wheel += event.deltaMode ? 50 * event.deltaY : event.deltaY;
    if (Math.abs(wheel) < WHEEL_PER_STEP) return;
    viewer.zoomBy(-wheel, canvas, [event.offsetX, event.offsetY]);
    wheel = 0;
  };
}
