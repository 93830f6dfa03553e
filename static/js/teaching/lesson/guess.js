// A guess is judged and answered in one way, in a lesson and with "guess first" in a lab.

import { _ } from "../../core/page.js";

/**
 * @param {number} value
 * @param {[number, number]} accepted The server gives the least and the most that count as right.
 */
export const isAccepted = (value, [low, high]) => low <= value && value <= high;

/**
 * @param {{guess: string, result: string}} numbers
 * @param {boolean} correct
 */
export const guessOutcome = (numbers, correct) =>
  correct ? _("Well guessed: you said {guess}, and it is {result}.", numbers) : _("You said {guess}, but it is {result}.", numbers);
