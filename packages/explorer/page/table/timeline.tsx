// A table's versions along a line, by when they were committed or by when they were known.
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { VersionInfo } from "../../src/wire.ts";
import { Field, IconButton, Switch } from "../base/parts.tsx";
import { change, momentOf, NOW, type Route } from "../base/route.ts";
import { spaced, timeText, visible } from "../base/words.ts";

const CLOCKS = ["Committed", "Known"] as const;
/** Marks that lie closer than this share of the line are drawn as one. */
const MARKS = 400;
const RUN_MS = 1000;
/** What a view has chosen within one version. */
const OF_ONE_VERSION: Route = { row: undefined, after: undefined };

/** From 0 to 1. Half goes by time and half by order, so a burst of versions can still be told apart. */
function placesOf(times: readonly number[]): number[] {
  const span = times.at(-1)! - times[0]!;
  return times.map((time, at) => {
    const order = times.length > 1 ? at / (times.length - 1) : 1;
    return span > 0 ? (order + Math.min(Math.max((time - times[0]!) / span, 0), 1)) / 2 : order;
  });
}

export function Timeline({
  route,
  versions,
  info,
}: {
  route: Route;
  versions: readonly VersionInfo[];
  info: VersionInfo | undefined;
}): JSX.Element {
  const isKnown = route.known !== undefined || route.clock === "known";
  const timeOf = (version: VersionInfo): Date => (isKnown ? version.knownAt : version.committedAt);
  const places = useMemo(() => placesOf(versions.map((version) => timeOf(version).getTime())), [versions, isKnown]);
  const marks = useMemo(
    () => [...new Map(places.map((place, at) => [Math.round(place * MARKS), at])).values()],
    [places],
  );
  const isNow = route.version === undefined && momentOf(route) === undefined;
  const at = versions.findIndex(({ version }) => version === info?.version);
  /** The version that was asked for last, which the view may not show yet. */
  const asked =
    route.version === undefined ? at : versions.findIndex(({ version }) => String(version) === route.version);
  const [hasMoved, pressedAt] = [useRef(false), useRef(-Infinity)];

  function choose(position: number, how?: "replace"): void {
    const version = versions[Math.min(Math.max(position, 0), versions.length - 1)]?.version;
    if (version !== undefined)
      change({ ...NOW, ...OF_ONE_VERSION, version: String(version), clock: isKnown ? "known" : undefined }, how);
  }

  function point(event: PointerEvent & { currentTarget: HTMLElement }): void {
    if (event.type === "pointerdown") event.currentTarget.setPointerCapture(event.pointerId);
    else if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const distance = (position: number): number => Math.abs(places[position]! - (event.clientX - left) / width);
    const nearest = places.reduce((best, _, position) => (distance(position) < distance(best) ? position : best), 0);
    // One drag is one step of the browser's history.
    if (event.type === "pointerdown") hasMoved.current = false;
    if (nearest === asked && !isNow) return;
    choose(nearest, hasMoved.current ? "replace" : undefined);
    hasMoved.current = true;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const target = {
      ArrowLeft: asked - 1,
      ArrowRight: asked + 1,
      PageDown: asked - 10,
      PageUp: asked + 10,
      Home: 0,
      End: versions.length,
    }[event.key];
    if (target === undefined || event.altKey) return;
    event.preventDefault();
    // A run of keys is one step of the history too.
    choose(target, event.timeStamp - pressedAt.current < RUN_MS ? "replace" : undefined);
    pressedAt.current = event.timeStamp;
  }

  function setClock(name: (typeof CLOCKS)[number]): void {
    const time = route.at ?? route.known;
    change(
      name === "Known"
        ? { clock: "known", known: time, at: undefined }
        : { clock: undefined, at: time, known: undefined },
    );
  }

  const labelOf = (each: VersionInfo): string =>
    [`Version ${each.version}`, timeText(timeOf(each)), each.author, each.message ?? spaced(each.operation)]
      .filter(Boolean)
      .join(" · ");
  return (
    <section class="timeline" aria-label="Timeline">
      <div class="row">
        <Switch label="Clock" value={isKnown ? "Known" : "Committed"} names={CLOCKS} onChoose={setClock} />
        <IconButton label="Earlier version" disabled={asked <= 0} onClick={() => choose(asked - 1)}>
          ‹
        </IconButton>
        <div
          class="track"
          role="slider"
          tabIndex={0}
          aria-label="Version"
          aria-valuemin={versions[0]?.version ?? 0}
          aria-valuemax={versions.at(-1)?.version ?? 0}
          aria-valuenow={info?.version ?? 0}
          onPointerDown={point}
          onPointerMove={point}
          onKeyDown={onKeyDown}
        >
          {marks.map((position) => (
            <i
              key={position}
              class={position <= asked ? "past" : ""}
              title={labelOf(versions[position]!)}
              style={{ left: `${places[position]! * 100}%` }}
            />
          ))}
          {asked >= 0 && <b style={{ left: `${places[asked]! * 100}%` }} />}
          {versions.length > 1 &&
            [versions[0]!, versions.at(-1)!].map((end) => <small key={end.version}>{timeText(timeOf(end))}</small>)}
        </div>
        <IconButton label="Later version" disabled={asked >= versions.length - 1} onClick={() => choose(asked + 1)}>
          ›
        </IconButton>
        <Field
          label={isKnown ? "Known at" : "As of"}
          hint="2024-03-01T16:00Z"
          value={route.known ?? route.at}
          onSubmit={(time) =>
            change({ ...NOW, ...OF_ONE_VERSION, ...(isKnown ? { known: time, clock: "known" } : { at: time }) })
          }
        />
        <button
          type="button"
          class={isNow ? "live" : ""}
          aria-pressed={isNow}
          title="Show the latest version, and follow new ones"
          onClick={() => change({ ...NOW, ...OF_ONE_VERSION })}
        >
          Live
        </button>
      </div>
      <p class="commit" role="status">
        {info && (
          <>
            <strong>Version {info.version}</strong>
            <span class="badge">{spaced(info.operation)}</span>
            <span>
              {isKnown ? "known" : "committed"} {timeText(timeOf(info))}
            </span>
            {info.author && (
              <span>
                by <bdi>{visible(info.author)}</bdi>
              </span>
            )}
            {info.message && (
              <bdi class="message" title={info.message}>
                {visible(info.message)}
              </bdi>
            )}
          </>
        )}
      </p>
    </section>
  );
}
