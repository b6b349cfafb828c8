// Makes one picture of a capture's shots: masked, cropped, scaled and marked.
import type { Develop, Mark, Tile } from "../protocol.generated";
import { Failure } from "../rpc";

type Pen = OffscreenCanvasRenderingContext2D;

export const QUALITY = 80;
const MASK_COLOUR = "#808080";
const MARK_COLOUR = "#c2185b";
const LABEL_HEIGHT = 14;
const SHAPE_SLACK = 3; // CSS pixels; a viewport's size is told in whole ones

export async function develop({ tiles, width, height, scale }: Develop, jpegs: string[]): Promise<string> {
  const canvas = new OffscreenCanvas(width, height);
  const pen = canvas.getContext("2d", { alpha: false, willReadFrequently: true }) as Pen;
  pen.imageSmoothingQuality = "medium";
  for (const [index, tile] of tiles.entries()) {
    const bitmap = await createImageBitmap(new Blob([bytesOf(jpegs[index] ?? "")]));
    pen.save();
    try {
      drawTile(pen, tile, bitmap, scale);
    } finally {
      pen.restore();
      bitmap.close();
    }
  }
  return base64Of(await canvas.convertToBlob({ type: "image/jpeg", quality: QUALITY / 100 }));
}

function drawTile(pen: Pen, { view, part, top, masks, marks }: Tile, bitmap: ImageBitmap, scale: number): void {
  const density = bitmap.width / view.width;
  if (Math.abs(bitmap.height / density - view.height) > SHAPE_SLACK) {
    throw new Failure("unsteady", "The window changed its size during the capture.");
  }
  const [start, end] = [Math.round(top * scale), Math.round((top + part.height) * scale)];
  pen.beginPath();
  pen.rect(0, start, pen.canvas.width, Math.max(1, end - start));
  pen.clip();
  pen.translate(Math.round(-part.x * scale), Math.round((top - part.y) * scale));
  pen.drawImage(bitmap, view.x * scale, view.y * scale, view.width * scale, view.height * scale);
  pen.fillStyle = MASK_COLOUR;
  for (const { x, y, width, height } of masks) {
    const bleed = 2 + scale; // for rounding, and for the edges that scaling blurs
    pen.fillRect(x * scale - bleed, y * scale - bleed, width * scale + 2 * bleed, height * scale + 2 * bleed);
  }
  drawMarks(pen, marks, scale, Math.max(0, part.y * scale));
}

function drawMarks(pen: Pen, marks: Mark[], scale: number, ceiling: number): void {
  pen.strokeStyle = MARK_COLOUR;
  pen.font = "bold 11px sans-serif";
  pen.textBaseline = "middle";
  for (const { box } of marks) pen.strokeRect(box.x * scale, box.y * scale, box.width * scale, box.height * scale);
  for (const { ref, box } of marks) {
    if ((box.y + box.height) * scale < ceiling) continue;
    const [x, y] = [Math.max(0, box.x * scale), Math.max(ceiling, box.y * scale - LABEL_HEIGHT + 2)];
    pen.fillStyle = MARK_COLOUR;
    pen.fillRect(x, y, pen.measureText(ref).width + 4, LABEL_HEIGHT);
    pen.fillStyle = "#fff";
    pen.fillText(ref, x + 2, y + LABEL_HEIGHT / 2 + 1);
  }
}

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
