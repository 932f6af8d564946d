// Draws a picture in a pane. A placement is { width, height } of the pane, and { zoom, left, top } of the picture.

const GRID_FROM_ZOOM = 12;
const EDGE = "#30343f"; // It shows where a black picture ends.

// A pane may be a fraction of a pixel wide. A canvas of just that size would be scaled, and so blurred.
export function coverParent(canvas) {
  const box = canvas.parentNode.getBoundingClientRect();
  for (const side of ["width", "height"]) {
    canvas.style[side] = `${Math.ceil(box[side] * devicePixelRatio) / devicePixelRatio}px`;
  }
}

// Sizes a canvas for the screen's own pixels and clears it. Its context then counts in CSS pixels.
export function freshContext(canvas) {
  const { width, height } = canvas.getBoundingClientRect(), context = canvas.getContext("2d");
  [canvas.width, canvas.height] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

// Given two images, it shows the first to the left of `split`, and the second to the right.
export function drawImages(context, { width, height, zoom, left, top }, images, split) {
  context.imageSmoothingEnabled = zoom * devicePixelRatio < 1;
  images.forEach((image, position) => {
    context.save();
    if (images.length > 1) {
      context.beginPath();
      context.rect(position ? split : 0, 0, position ? width - split : split, height);
      context.clip();
    }
    context.drawImage(image, left, top, image.width * zoom, image.height * zoom);
    outlineRegion(context, { zoom, left, top }, { x: 0, y: 0, width: image.width, height: image.height }, EDGE, 0.5);
    context.restore();
  });
  if (zoom >= GRID_FROM_ZOOM) {
    context.fillStyle = "#00000030";
    for (let x = left % zoom; x < width; x += zoom) context.fillRect(x, 0, 1, height);
    for (let y = top % zoom; y < height; y += zoom) context.fillRect(0, y, width, 1);
  }
  if (images.length > 1) {
    context.fillStyle = "#fff";
    context.fillRect(split - 1, 0, 2, height);
  }
}

// `margin` is the distance from the region to its outline, on the screen.
export function outlineRegion(context, { zoom, left, top }, { x, y, width, height }, color, margin) {
  context.strokeStyle = color;
  context.strokeRect(
    left + x * zoom - margin,
    top + y * zoom - margin,
    width * zoom + 2 * margin,
    height * zoom + 2 * margin,
  );
}
