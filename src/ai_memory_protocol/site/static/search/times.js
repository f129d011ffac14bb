// The times that a question names, as tokens of the index: see search/periods.py.
// A span is {label, tokens}, with each token's worth. A day is a count of days since 1970.
"use strict";

class MemoryTimes {
  static DAY_MS = 86_400_000;

  constructor({ today, fixedPeriods, constants }) {
    this.constants = constants.periods;
    this.months = constants.dates.MONTHS;
    this.fixedPeriods = fixedPeriods;
    this.today = MemoryTimes.day(today);
    this.relative = memoryWords.pattern(this.constants.RELATIVE, "g");
    this.named = memoryWords.pattern(this.constants.NAMED, "g");
  }

  static day(isoDate) {
    return Date.parse(isoDate) / MemoryTimes.DAY_MS;
  }

  static dayOf(year, month, dayOfMonth) {
    return new Date(0).setUTCFullYear(year, month - 1, dayOfMonth) / MemoryTimes.DAY_MS;
  }

  /** A day's year, month and day of the month. */
  static parts(day) {
    const date = new Date(day * MemoryTimes.DAY_MS);
    return [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
  }

  /** A part that is left out is 0. */
  static token(year, month, dayOfMonth) {
    return `d${String(year * 10_000 + month * 100 + dayOfMonth).padStart(8, "0")}`;
  }

  /** The tokens that cover some days: whole months where possible, and else days. */
  static tokens(first, last) {
    const found = {};
    let day = first;
    while (day <= last) {
      const [year, month, dayOfMonth] = MemoryTimes.parts(day);
      const nextMonth = MemoryTimes.dayOf(year, month + 1, 1);
      const isWholeMonth = dayOfMonth === 1 && nextMonth - 1 <= last;
      found[MemoryTimes.token(year, month, isWholeMonth ? 0 : dayOfMonth)] = 1;
      day = isWholeMonth ? nextMonth : day + 1;
    }
    return found;
  }

  /** Return the spans, and the question without them. */
  askedAbout(question) {
    const isOpenEnded = memoryWords.folded(question).includes("since");
    const spans = [];
    const takeRelative = (phrase, ...rest) => {
      const [first, last] = this.relativeDays(phrase.toLowerCase(), rest.at(-1));
      spans.push({ label: phrase.toLowerCase(), tokens: MemoryTimes.tokens(first, isOpenEnded ? this.today : last) });
      return " ";
    };
    const takeNamed = (phrase, ...rest) => {
      const [offset, text, groups] = rest.slice(-3);
      const period = this.period(groups, text.slice(0, offset));
      if (!period) return phrase;
      spans.push(this.spanOf(period, isOpenEnded));
      return " ";
    };
    return { spans, subject: question.replace(this.relative, takeRelative).replace(this.named, takeNamed) };
  }

  /** The first and last day of a phrase. The build has worked out those with no number in them. */
  relativeDays(phrase, { count, unit, ago, ago_unit: agoUnit, weekday }) {
    const { UNIT_DAYS, LONGEST_DAYS } = this.constants;
    const back = (days) => this.today - Math.min(days, LONGEST_DAYS);
    if (count) {
      const number = this.number(count);
      const days = UNIT_DAYS[unit.toLowerCase()];
      return [back(days ? number * days : Math.floor(number / 24) + 1), this.today];
    }
    if (ago) {
      const unitDays = UNIT_DAYS[agoUnit.toLowerCase()];
      const days = this.number(ago) * unitDays;
      const slack = ago.toLowerCase() === "few" ? days - unitDays : Math.floor(unitDays / 2);
      return [back(days + slack), back(days - slack)];
    }
    return (this.fixedPeriods[weekday ? `on ${weekday.toLowerCase()}` : phrase] ?? []).map(MemoryTimes.day);
  }

  number(word) {
    const { NUMBERS, VAGUE_NUMBERS } = this.constants;
    return NUMBERS.indexOf(word.toLowerCase()) + 1 || VAGUE_NUMBERS[word.toLowerCase()] || Number(word);
  }

  /** The year, month and day that a match names, or nothing if it is no date. */
  period({ y1, y2, m1, m2, m3, d1, d2, d3, d4 }, textBefore) {
    const year = Number(y1 ?? y2 ?? 0);
    const day = Number(d1 ?? d2 ?? d3 ?? d4 ?? 0);
    const month = m2 ? this.months.findIndex((name) => name.startsWith(m2.toLowerCase())) + 1 : Number(m1 ?? m3);
    const isLed = this.constants.MONTH_LEADS.includes(textBefore.toLowerCase().trim().split(/\s+/).at(-1));
    const isDate = month >= 1 && month <= 12 && day <= 31 && (year || day || isLed || m3);
    return isDate ? [year, month, day] : undefined;
  }

  spanOf([year, month, day], isOpenEnded) {
    const { token, tokens } = MemoryTimes;
    const label = [year, month, day].filter(Boolean).map((part) => String(part).padStart(2, "0")).join("-");
    if (isOpenEnded) return { label: `since ${label}`, tokens: tokens(this.startOf(year, month, day), this.today) };
    return { label, tokens: { [token(year, month, 0)]: this.constants.REST_OF_MONTH, [token(year, month, day)]: 1 } };
  }

  /** The day on which a period began. With no year, that is the latest one that did. */
  startOf(year, month, day) {
    const [thisYear, thisMonth, thisDay] = MemoryTimes.parts(this.today);
    const isStillToCome = month > thisMonth || (month === thisMonth && day > thisDay);
    const meantYear = year || (isStillToCome ? thisYear - 1 : thisYear);
    const first = MemoryTimes.dayOf(Math.min(meantYear, thisYear + 1), month, Math.max(day, 1));
    return Math.max(first, this.today - this.constants.LONGEST_DAYS);
  }
}
