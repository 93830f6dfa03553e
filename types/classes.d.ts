// These are the shapes of app/web/classroom/schemas.py and app/web/classroom/pages.py.

declare namespace Classes {
  interface Page extends Lessons.Page {
    code: string;
    mode: "live" | "homework";
    ask: "nothing" | "name" | "number";
    /** The server has no access key, so a student can open a run's own page. */
    keyless: boolean;
    limits: { name: number; written: number; rounds: number };
    labels: Record<string, Api.Labels>[];
  }

  interface State {
    step: number;
    roam: boolean;
    locked: boolean;
    deadline: string | null;
    late: boolean;
    steps: { round: number; revealed: boolean }[];
    shown: { step: number; settings: Api.Settings; serial: number } | null;
  }

  interface OwnAnswer {
    step: number;
    round: number;
    value: any;
    final: boolean;
    reached: boolean | null;
    score: number | null;
    waiting: Api.Settings[];
  }

  /** The body of a request that answers a step. */
  interface Sent {
    value: unknown;
    round: number;
    final?: boolean;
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

  interface StudentState extends State {
    student: string;
    answers: OwnAnswer[];
    earlier: OwnAnswer[];
  }

  interface Vote {
    value: any;
    correct: boolean | null;
    score: number | null;
  }

  interface Target {
    bound: number | null;
    unit: Lessons.Question["unit"];
  }

  interface HostState extends State {
    joined: number;
    present: number;
    answered: number[];
    expected: number;
    rounds: Vote[][] | null;
    target: Target | null;
  }

  interface Student {
    id: number;
    student: string;
    named: boolean;
    present: boolean;
  }

  interface Answer {
    student: string;
    student_id: number;
    step: number;
    value: any;
    correct: boolean | null;
  }

  interface StepPicture {
    step: number;
    covered: boolean;
    picture: Lessons.Picture;
    run: string | null;
    goal: Lessons.Verdict | null;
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
    written?: string;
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
