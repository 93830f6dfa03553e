// The pages of a class. app/web/classroom/pages.py writes their data.

declare namespace Classes {
  type State = Api.HostView | Api.StudentView;
  type HostState = Api.HostView;
  type StudentState = Api.StudentView;
  type Student = Api.ListedStudent;
  type Answer = Api.ListedAnswer;
  type OwnAnswer = Api.OwnAnswer;
  type Vote = Api.Vote;
  type Target = Api.Target;
  type StepPicture = Api.StepPicture;
  type Sent = Api.Answering & { round: number };

  interface Page extends Lessons.Page {
    code: string;
    mode: "live" | "homework";
    ask: "nothing" | "name" | "number";
    /** The server has no access key, so a student can open a run's own page. */
    keyless: boolean;
    limits: { name: number; written: number; rounds: number };
    labels: Record<string, Api.Labels>[];
  }

  /** How one step stands for a student. */
  interface Asked {
    index: number;
    round: number;
    covered: boolean;
    answer?: OwnAnswer;
    /** This one is of an earlier round, and counts while there is no `answer`. */
    earlier?: OwnAnswer;
    /** This says why no answer is taken. It is empty while one is. */
    closed: string;
  }

  /** This is the shape of app/web/classroom/cookies.py. */
  interface Recalled {
    secret: string | null;
    other: string | null;
    deadline: string | null;
    late: boolean;
  }

  /** The browser keeps this of each class that it has led. */
  interface Started {
    code: string;
    title: string;
    day: number;
  }
}

declare namespace Lessons {
  interface Step {
    /** In a class, this step's goal can be answered with a model of the student's own. */
    entries?: boolean;
    /** In a class, this is the unit of the number that a goal is about. */
    score_unit?: Question["unit"];
  }
}

declare namespace Api {
  interface Page {
    /** A class's page reaches its runs under this path, which needs no access key. */
    runs?: string;
    mode?: "live" | "homework";
    /** This is a student's page on a server whose other pages need the access key. */
    confined?: boolean;
  }
}
