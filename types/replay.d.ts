// The shapes of a replay. app/kit/replay.py explains each field.

declare namespace Replay {
  type Format = "percent" | "number";

  interface Image {
    pixels: number[];
    truth: number | null;
    given: number | null;
    answer: number | null;
    confidence: number | null;
  }

  interface Images {
    kind: "images";
    images: Image[];
  }

  interface Dots {
    kind: "dots";
    groups: number[][];
  }

  interface Plane {
    kind: "plane";
    x: [number, number];
    y: [number, number];
    margins: number[][];
    points: [number, number][];
    labels: (number | null)[];
    fooled: number[];
    radius: number;
  }

  type Part = Images | Dots | Plane;

  interface Recording {
    steps: number[];
    curves: Record<string, (number | null)[]>;
    frames: Record<string, Part>[];
  }

  interface Chart {
    title: string;
    curves: Record<string, string>;
    format: Format;
    caption: string;
  }

  interface Panel {
    title: string;
    caption: string;
    names: string[];
    format: Format;
    absent: string;
  }

  interface Offer {
    models: Record<number, string>;
    rows: number[];
    starts: number[];
    charts: Chart[];
    panels: Record<string, Panel>;
  }

  /** `draw` takes a position among the frames, such as 2.5 for half way from the third to the fourth. */
  interface View {
    node: Element;
    draw(position: number): void;
  }
}
