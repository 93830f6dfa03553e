// The shapes of a replay. app/kit/replay.py explains each field.

declare namespace Replay {
  type Offer = Api.ReplayOffer;
  type Recording = Api.Recording;
  type Chart = Api.CurveChart;
  type Panel = Api.Panel;
  type Image = Api.Image;
  type Images = Api.ImageSet;
  type Dots = Api.Dots;
  type Plane = Api.DecisionBoundary;

  type Format = Chart["format"];

  type Part = Recording["frames"][number][string];

  /** `draw` takes a position among the frames, such as 2.5 for half way from the third to the fourth. */
  interface View {
    node: Element;
    draw(position: number): void;
  }
}
