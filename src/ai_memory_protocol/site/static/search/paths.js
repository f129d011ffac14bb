// The paths in a question, and the memories that cite them: see search/relevance/cited.py and
// `rows_about` in citations/drift_checks.py.
"use strict";

class MemoryPaths {
  constructor(memories, { paths, constants }) {
    this.memories = memories;
    this.constants = constants.cited;
    this.path = memoryWords.pattern(this.constants.PATH, "g");
    this.cited = new Map(paths.cited);
    this.lines = paths.lines;
    this.aboutFile = paths.aboutFile;
    this.aboutPattern = paths.aboutPattern.map(([pattern, number]) => [new RegExp(`^${pattern}`), number]);
    this.files = new Set(paths.files);
    const isPattern = ([path]) => /\/$|[*?[{]/.test(path);
    this.citeBroadly = new Set(paths.cited.filter(isPattern).flatMap(([, numbers]) => numbers));
  }

  /** Return what the paths in a question are worth to each memory that cites one. */
  worths(question) {
    const { FILE, FOLDER, SAME_LINES } = this.constants;
    const mentions = this.mentions(question);
    const byPath = new Map();
    for (const { name, start, end } of mentions) {
      for (const [path, worth] of this.resolved(name)) {
        if (!byPath.has(path)) byPath.set(path, new Map(this.cited.get(path).map((number) => [number, worth])));
        for (const [cited, number, first, last] of start ? this.lines : []) {
          if (cited === path && first <= end && start <= last) byPath.get(path).set(number, worth + SAME_LINES);
        }
      }
    }
    for (const { name } of mentions.filter(({ name }) => this.files.has(MemoryPaths.crc32(name)))) {
      const about = this.about(name).map((number) => [number, this.citeBroadly.has(number) ? FOLDER : FILE]);
      byPath.set(name, new Map([...about, ...(byPath.get(name) ?? [])]));
    }
    // A memory that cites many of a folder's files is no more about the folder for that.
    const best = new MemoryScores();
    for (const worths of byPath.values()) worths.forEach((worth, number) => best.raise(number, worth));
    return best;
  }

  /** The paths in a question, as in a/b.py, b.py:10-20 or a/b.py#L10. */
  mentions(question) {
    return [...question.matchAll(this.path)]
      // A name with no slash or dot is a path only if it has lines or is like "Makefile".
      .filter(([, written, start]) => start || /[/\\.]|\wfile$/.test(written))
      .map(([, written, start = 0, end = start]) => ({
        name: written.replaceAll("\\", "/").replace(/^\.\//, "").replace(/\/+$/, ""),
        start: Number(start),
        end: Number(end),
      }))
      .slice(0, this.constants.MOST_PATHS);
  }

  /** Yield the cited paths that a name may mean. It may lack their first folders, or have more. */
  *resolved(name) {
    const { FILE, FOLDER } = this.constants;
    const isCited = this.cited.has(name);
    if (isCited) yield [name, FILE];
    for (const path of this.cited.keys()) {
      if (path.startsWith(`${name}/`) || path.includes(`/${name}/`)) yield [path, FOLDER];
      else if (!isCited && (path.endsWith(`/${name}`) || name.endsWith(`/${path}`))) yield [path, FILE];
    }
  }

  /** The memories that cite a file of the project, apply to it, or name it in their text. */
  about(file) {
    const naming = /[/.]/.test(file) ? this.memories.filter(({ title, text }) => `${title} ${text}`.includes(file)) : [];
    return [
      ...this.aboutFile.filter(([path]) => path === file).map(([, number]) => number),
      ...this.aboutPattern.filter(([pattern]) => pattern.test(file)).map(([, number]) => number),
      ...naming.map(({ number }) => number),
    ];
  }

  /** The checksum by which the build lists the files that exist. */
  static crc32(text) {
    let crc = -1;
    for (const byte of new TextEncoder().encode(text)) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0xedb88320 : crc >>> 1;
    }
    return ~crc >>> 0;
  }
}
