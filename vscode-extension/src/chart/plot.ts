// Draws the vector registers above the scalar ones. The size of the drawing depends on its width alone.

import type { KernelPressure } from "../protocol";
import { columns, peak, scalarSeries, type Series, vectorSeries, type Window } from "./series";

const MARGIN = { left: 34, right: 86, top: 10, bottom: 22 };
const GAP = 22;
const TEXT_HEIGHT = 14;
const VECTOR_SHARE = 0.74;
const LINE_LABEL_WIDTH = 110;

interface Scale {
  y: (count: number) => number;
  most: number;
}

export class Plot {
  private readonly left = MARGIN.left;
  private readonly right: number;
  private readonly bottom: number;
  private readonly columns: Window[];
  private readonly vector: Series[];

  constructor(
    private readonly svg: Element,
    readonly kernel: KernelPressure,
    readonly window: Window,
  ) {
    const { width, height } = svg.getBoundingClientRect();
    this.right = Math.max(width - MARGIN.right, this.left + 1);
    this.bottom = height - MARGIN.bottom;
    this.columns = columns(window, this.right - this.left);
    this.vector = vectorSeries(kernel);
    const split = MARGIN.top + (this.bottom - MARGIN.top) * VECTOR_SHARE;

    svg.replaceChildren();
    const highest = Math.max(kernel.allocated, ...this.vector.map(({ counts }) => peak(counts).count));
    // A step far above a small kernel would flatten it.
    const next = kernel.steps.find(({ registers }) => registers >= highest && registers <= 2 * highest);
    const vectorScale = this.drawAxis(next?.registers ?? highest, MARGIN.top, split - GAP);
    this.drawSteps(vectorScale);
    this.vector.forEach((series) => {
      this.drawSeries(series, vectorScale);
    });
    this.drawSeries(scalarSeries(kernel), this.drawAxis(peak(kernel.sgprs).count, split, this.bottom));
    this.drawLineNumbers();
  }

  /** Where several instructions share a column, the one with the most vector registers. */
  instructionAt(x: number): number {
    const index = Math.floor(((x - this.left) / (this.right - this.left)) * this.columns.length);
    const column = this.columns[Math.max(0, Math.min(index, this.columns.length - 1))];
    return peak(this.vector[0]?.counts ?? [], column).at;
  }

  /** Shades some instructions, in place of those that had this mark. */
  mark(name: "cursor" | "pointer", marked: Window | undefined): void {
    this.svg.querySelector(`.${name}`)?.remove();
    if (marked && marked.end > this.window.start && marked.start < this.window.end) {
      const x = this.x(Math.max(marked.start, this.window.start));
      const width = Math.max(this.x(Math.min(marked.end, this.window.end)) - x, 2);
      this.add("rect", name, { x, width, y: MARGIN.top, height: Math.max(this.bottom - MARGIN.top, 0) });
    }
  }

  private x(instruction: number): number {
    const { start, end } = this.window;
    return this.left + ((instruction - start) / (end - start)) * (this.right - this.left);
  }

  private drawAxis(highest: number, top: number, bottom: number): Scale {
    const most = Math.max(highest, 4) * 1.06;
    const y = (count: number) => bottom - (count / most) * (bottom - top);
    const interval = 2 ** Math.max(0, Math.ceil(Math.log2((most * 2 * TEXT_HEIGHT) / Math.max(bottom - top, 1))));
    for (let count = 0; count <= most; count += interval) {
      this.add("text", "end", { x: this.left - 6, y: y(count) }, String(count));
    }
    this.add("path", "axis", { d: ["M", this.left, top, "V", bottom, "H", this.right].join(" ") });
    return { y, most };
  }

  private drawSteps({ y, most }: Scale): void {
    const { steps, allocated } = this.kernel;
    let free = -Infinity;
    for (const { registers, waves } of steps.filter((step) => step.registers <= most).reverse()) {
      this.add("line", "step", { x1: this.left, x2: this.right, y1: y(registers), y2: y(registers) });
      if (y(registers) >= free) {
        const label = `≤${String(registers)}: ${counted(waves, "wave")}`;
        this.add("text", "step-label", { x: this.right + 5, y: y(registers) }, label);
        free = y(registers) + TEXT_HEIGHT;
      }
    }
    this.add("line", "allocated", { x1: this.left, x2: this.right, y1: y(allocated), y2: y(allocated) });
  }

  private drawSeries({ kind, counts }: Series, { y }: Scale): void {
    const levels = this.columns.flatMap((column) => ["V", y(peak(counts, column).count), "H", this.x(column.end)]);
    const outline = ["M", this.left, y(0), ...levels].join(" ");
    this.add("path", `area ${kind}`, { d: `${outline} V ${String(y(0))} Z` });
    this.add("path", `outline ${kind}`, { d: outline });
    const { at, count } = peak(counts);
    if (count > 0 && at >= this.window.start && at < this.window.end) {
      this.add("circle", `peak ${kind}`, { cx: this.x(at + 0.5), cy: y(count), r: 3.5 });
    }
  }

  private drawLineNumbers(): void {
    let previous: number | undefined;
    for (const { start } of columns(this.window, (this.right - this.left) / LINE_LABEL_WIDTH + 1)) {
      const [line, x] = [this.kernel.lines[start] ?? 0, this.x(start)];
      if (line !== previous) {
        this.add("line", "axis", { x1: x, x2: x, y1: this.bottom, y2: this.bottom + 4 });
        this.add("text", "", { x, y: this.bottom + TEXT_HEIGHT }, `line ${String(line + 1)}`);
      }
      previous = line;
    }
  }

  private add(tag: string, classes: string, attributes: Record<string, number | string>, text = ""): void {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries({ class: classes, ...attributes })) {
      element.setAttribute(name, value);
    }
    element.textContent = text;
    this.svg.append(element);
  }
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
