// The days and months that a question names, as the index's tokens: see search/periods.py.
"use strict";

/** Return the times, each a map from token to worth, and the question without them. */
function memoryTimes(question, { times, language: { months } }) {
  const spans = [];
  const pad = (number, width) => String(number).padStart(width, "0");
  const token = (year, month, day) => `d${pad(year, 4)}${pad(month, 2)}${pad(day, 2)}`;

  function take(year, month, day) {
    if (month < 1 || month > 12 || day > 31) return false;
    // People misremember days, so the rest of the month counts for half.
    spans.push({ [token(year, month, 0)]: 0.5, [token(year, month, day)]: 1 });
    return true;
  }

  const relative = new RegExp(`\\b(?:${Object.keys(times).join("|")})\\b`, "gi");
  const numeric = /(?<![a-z\d])(\d{4})[-/年](\d\d?)(?:[-/月](\d\d?)(?!\d)日?|月|(?![\d-]))/gi;
  const names = [...months.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`), "sept"];
  const day = "(\\d\\d?)(?:st|nd|rd|th)?";
  const worded = new RegExp(
    `(?<![a-z\\d])(?:${day} (?:of )?)?(${names.join("|")})\\b\\.?(?: ${day}\\b)?(?:,? ?(?:of )?(\\d{4})\\b)?`,
    "gi",
  );
  const subject = question
    .replace(relative, (phrase) => {
      spans.push(times[phrase.toLowerCase()]);
      return " ";
    })
    .replace(numeric, (all, year, month, day = 0) => (take(+year, +month, +day) ? " " : all))
    .replace(worded, (all, dayBefore, name, dayAfter, year = 0, at, text) => {
      const day = Number(dayBefore ?? dayAfter ?? 0);
      // "may", "march" and "dec" alone are months only after a word like "in".
      const isLed = /\b(?:in|of|during|since|last|early|late) +$/i.test(text.slice(0, at));
      const month = months.findIndex((each) => each.startsWith(name.toLowerCase())) + 1;
      return (year || day || isLed) && take(+year, month, day) ? " " : all;
    });
  return { spans, subject };
}
