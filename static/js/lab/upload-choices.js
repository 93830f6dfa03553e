// The options that go with an uploaded file, and what a correction to one means for the others.

/** @typedef {Record<string, string>} Choices */

// Several columns can fill one role together. The server takes their names with this between.
export const JOINER = " + ";
/** @type {Record<string, string>} The two tests of a table of accuracies, each with the option for its unit. */
export const AXES = { id_column: "id_unit", ood_column: "ood_unit" };
// An empty choice for these means "none". For any other it leaves the choice to the server.
export const OPTIONAL = ["group_column", "test_set_column", "prediction_column"];
/** @type {Record<string, string[]>} Each of these rules out the ones that it lists. */
const EXCLUDES = { shift: ["source_column", "shift_column"], source_column: ["shift", "shift_column"] };

/**
 * Gives the user's choices, and the likeliest answer to each question that they leave open.
 * @param {Choices} choices
 * @param {Api.Preview} reading
 * @returns {Choices}
 */
export const answered = (choices, { questions }) => ({
  ...Object.fromEntries(questions.map(({ setting, candidates }) => [setting, candidates[0]])),
  ...choices,
});

/**
 * @param {string} choice
 * @param {string[]} columns
 */
const partsOf = (choice, columns) => (columns.includes(choice) ? [choice] : choice.split(JOINER));

/**
 * Changes one choice. Whatever else the user can see stays as it is, unless the change rules it out.
 * @param {Choices} choices
 * @param {Api.Preview} reading
 * @param {string} name
 * @param {string} value
 */
export function corrected(choices, reading, name, value) {
  const { roles, shape } = reading;
  const before = answered(choices, reading);
  const next = { ...before };
  for (const other of EXCLUDES[name] ?? []) delete next[other];
  if (name.endsWith("_column")) {
    const taken = partsOf(value, shape.columns);
    // A column has one role, so it is taken from any other.
    for (const role of Object.keys(next).filter((option) => option.endsWith("_column") && next[option])) {
      next[role] = partsOf(next[role], shape.columns).filter((part) => !taken.includes(part)).join(JOINER);
      if (!next[role]) delete next[role];
    }
    if (taken.length > 1 || name in shape.joined) delete next.repeats;
  }
  if (name in AXES) {
    const [other] = Object.keys(AXES).filter((role) => role !== name);
    delete next[AXES[name]];
    // Choosing the other test swaps the two, and each takes its unit along.
    if (roles[other] === value) {
      Object.assign(next, { [other]: roles[name], [AXES[name]]: before[AXES[other]], [AXES[other]]: before[AXES[name]] });
    }
  }
  next[name] = value;
  if (next.test_set_column === "") delete next.accuracy_column;
  /** @param {string} option Only a table of features has the role of predictions, and it may have no source. */
  const canBeNone = (option) => OPTIONAL.includes(option) || (option === "source_column" && "prediction_column" in roles);
  return Object.fromEntries(Object.entries(next).filter(([option, chosen]) => chosen || canBeNone(option)));
}

/**
 * Drops the choices of columns that the table no longer has, as after a change of sheet. Gives null
 * if there are none. Another encoding only respells the headings, so they are found by their places.
 * @param {Choices} choices
 * @param {Api.Preview} reading
 * @param {Api.Preview | undefined} earlier The last reading that found any columns.
 */
export function withoutStale(choices, { columns, shape, encoding }, earlier) {
  if (!columns.length) return null;
  /** @param {string} role */
  const isStale = (role) => {
    const known = role in AXES ? columns : shape.columns;
    return role.endsWith("_column") && choices[role] && !partsOf(choices[role], known).every((part) => known.includes(part));
  };
  const stale = Object.keys(choices).filter(isStale);
  if (!stale.length) return null;
  // A long table's tests appear only once its other roles are right.
  const first = stale.filter((role) => !(role in AXES));
  const next = { ...choices };
  for (const role of first.length ? first : stale) {
    const [then, now] = role in AXES ? [earlier?.columns, columns] : [earlier?.shape.columns, shape.columns];
    const isRespelt = earlier?.encoding !== encoding && then?.length === now.length;
    const parts = isRespelt ? partsOf(choices[role], then).map((part) => now[then.indexOf(part)]) : [];
    if (parts.length && parts.every(Boolean)) next[role] = parts.join(JOINER);
    else for (const option of [role, AXES[role]]) delete next[option];
  }
  return next;
}
