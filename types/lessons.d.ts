// The pages of a lesson. app/web/lessons/page.py writes their data.

declare namespace Lessons {
  type Lesson = Omit<Api.LessonDocument, "steps"> & { steps: Step[] };
  /** The scripts read `low` and `high` only of a guess, which has both. */
  type Question = Api.QuestionDocument & { low: number; high: number };
  type Draft = Api.DraftDocument;
  type Picture = Api.Picture;
  type Bar = Api.DrawnBar;
  type Verdict = Api.Verdict;
  type Preparation = Api.PreparationDocument;

  interface Step extends Api.StepDocument {
    question: Question | null;
  }

  interface PageStep extends Step {
    shows: "chart" | "bars" | "gallery" | "replay" | "words";
    fields: Record<string, Api.Field>;
    html: { caption: string | null; prompt: string; options: string[]; levels: string[] };
  }

  interface Page extends Api.Page {
    id: string;
    title: string;
    steps: PageStep[];
    base: string;
    edition: string;
    /** The address of the folder that holds the lesson's images. */
    images: string;
    is_lecturer?: boolean;
    /** The reader is the lesson's author or the lecturer, who get its solutions. */
    has_solutions?: boolean;
    /** This tells that the page is the editor's preview. */
    is_draft?: boolean;
    /** This tells that the lesson was made from a lab's shared link. */
    is_link?: boolean;
  }

  interface Position {
    values: Api.Settings;
    run: string;
  }

  /** What app/web/publishing/static_site.py gives a page in place of a server. The lists have an entry for each step. */
  interface Export {
    files: Record<string, string | Api.Problem | undefined>;
    /** The first is the step's own. */
    positions: Position[][];
    labels: Record<string, Api.Labels>[];
  }
}

declare namespace Api {
  interface Page {
    exported?: Lessons.Export;
  }
}
