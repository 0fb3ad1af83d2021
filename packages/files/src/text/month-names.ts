// Names of months and weekdays, from Node's own tables.
const LOCALES = ["en", "de", "de-AT", "fr", "es", "it", "pt", "nl", "sv", "da"];

let names: { months: Map<string, number | undefined>; fillers: Set<string> } | undefined;

function load(): NonNullable<typeof names> {
  const months = new Map<string, number | undefined>([
    ["sept", 9],
    ["mrz", 3],
  ]);
  const fillers = new Set(["of", "de"]);
  for (const locale of LOCALES) {
    for (const length of ["long", "short"] as const) {
      const spell = (options: Intl.DateTimeFormatOptions, dates: number[]): string[] => {
        const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC" });
        return dates.map((date) => format.format(date).toLowerCase().replace(".", ""));
      };
      const twelve = Array.from({ length: 12 }, (_, at) => at);
      const firstsOfMonths = twelve.map((month) => Date.UTC(2001, month));
      const days = twelve.map((day) => Date.UTC(2001, 0, day));
      // A name that two languages give to different months is none.
      for (const [at, name] of spell({ month: length }, firstsOfMonths).entries())
        months.set(name, months.has(name) && months.get(name) !== at + 1 ? undefined : at + 1);
      if (length === "long" || locale === "en") for (const name of spell({ weekday: length }, days)) fillers.add(name);
    }
  }
  return { months, fillers };
}

/** From 1. The word is in lower case. */
export function monthNamed(word: string): number | undefined {
  names ??= load();
  return names.months.get(word.normalize());
}

/** A weekday, or another word that adds nothing to a date. */
export function isFiller(word: string): boolean {
  names ??= load();
  return names.fillers.has(word);
}
