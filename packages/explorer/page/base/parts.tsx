// The small parts that every view is made of.
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Cell, Place, Start } from "../../src/wire.ts";
import type { Answer, Failure } from "./api.ts";
import { go, hrefOf, type Route } from "./route.ts";
import { visible } from "./words.ts";

export interface Scene {
  readonly route: Route;
  readonly place: Place;
  readonly start: Start;
}

interface Children {
  readonly children?: ComponentChildren;
}

export function Link({
  to,
  children,
  ...more
}: Children & { to: Route; class?: string; title?: string; "aria-current"?: "page" | undefined }): JSX.Element {
  function follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to);
  }
  return (
    <a href={hrefOf(to)} onClick={follow} {...more}>
      {children}
    </a>
  );
}

/** A button with a sign in place of its name. */
export function IconButton({ label, ...more }: JSX.IntrinsicElements["button"] & { label: string }): JSX.Element {
  return <button type="button" class="quiet" aria-label={label} {...more} />;
}

export function Empty({ title, children }: Children & { title: string }): JSX.Element {
  return (
    <div class="state" role="status">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Loading(): JSX.Element {
  return (
    <div class="state loading" role="status">
      Loading…
    </div>
  );
}

/** The codes of failures that another try would meet again. */
const LASTING = /^(E_(INVALID_ARGUMENT|SCHEMA|LIMIT|NO_SUCH_.*)|token)$/;

export function Problem({ error, retry, children }: Children & { error: Error; retry?: () => void }): JSX.Element {
  return (
    <div class="state problem" role="alert">
      <p>{error.message}</p>
      <div class="row">
        {retry && !LASTING.test((error as Failure).code) && (
          <button type="button" onClick={retry}>
            Try again
          </button>
        )}
        {children}
      </div>
    </div>
  );
}

/** With `keeps`, the last answer stays while the next is on its way. */
export function Answered<T>({
  answer,
  keeps,
  children,
}: {
  answer: Answer<T>;
  keeps?: boolean;
  children(value: T): ComponentChildren;
}): JSX.Element {
  if (answer.error) return <Problem error={answer.error} retry={answer.retry} />;
  if (answer.value === undefined || (answer.isLoading && !keeps)) return <Loading />;
  return <>{children(answer.value)}</>;
}

/** Null and empty text look unlike any value. */
export function Value({ cell }: { cell: Cell }): JSX.Element {
  if (cell === null) return <span class="null">null</span>;
  return cell === "" ? <span class="blank">empty</span> : <bdi>{visible(cell)}</bdi>;
}

export function Changed({ before, after }: { before: Cell; after: Cell }): JSX.Element {
  return (
    <>
      <del>
        <Value cell={before} />
      </del>{" "}
      →{" "}
      <ins>
        <Value cell={after} />
      </ins>
    </>
  );
}

export type Pair = readonly [name: string, value: ComponentChildren, hint?: string];

export function Pairs({ pairs }: { pairs: readonly Pair[] }): JSX.Element {
  return (
    <dl class="values">
      {pairs.map(([name, value, hint]) => (
        <div key={name}>
          <dt title={hint}>
            <bdi>{visible(name)}</bdi>
          </dt>
          <dd>{typeof value === "string" ? <bdi>{visible(value)}</bdi> : value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** It gives its text when the user presses Enter, or clears it. */
export function Field({
  label,
  value = "",
  hint,
  onSubmit,
  wide,
}: {
  label: string;
  value?: string | undefined;
  hint: string;
  wide?: boolean;
  onSubmit(text: string | undefined): void;
}): JSX.Element {
  const [text, setText] = useState(value);
  useLayoutEffect(() => setText(value), [value]);
  function submit(event: Event): void {
    event.preventDefault();
    onSubmit(text.trim() || undefined);
  }
  function edit({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    setText(currentTarget.value);
    if (currentTarget.value === "" && value !== "") onSubmit(undefined);
  }
  return (
    <form class={wide ? "field wide" : "field"} onSubmit={submit}>
      <label>
        <span>{label}</span>
        <input type="search" value={text} placeholder={hint} spellcheck={false} autocomplete="off" onInput={edit} />
      </label>
    </form>
  );
}

type Choices = readonly (readonly [value: string, text: string])[];

export function Choice({
  label,
  value,
  choices,
  onChoose,
}: {
  label: string;
  value: string;
  choices: Choices;
  onChoose(value: string): void;
}): JSX.Element {
  const all: Choices = choices.some(([each]) => each === value) ? choices : [[value, value], ...choices];
  return (
    <label class="choice">
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={({ currentTarget }) => onChoose(currentTarget.value)}>
        {all.map(([each, text]) => (
          <option key={each} value={each}>
            {visible(text)}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Switch<Name extends string>({
  label,
  value,
  names,
  onChoose,
}: {
  label: string;
  value: Name;
  names: readonly Name[];
  onChoose(name: NoInfer<Name>): void;
}): JSX.Element {
  return (
    <fieldset class="switch" aria-label={label}>
      {names.map((name) => (
        <button key={name} type="button" aria-pressed={name === value} onClick={() => onChoose(name)}>
          {name}
        </button>
      ))}
    </fieldset>
  );
}

/** An element's inner size, without its scroll bars. */
export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const own = element.current!;
    const measure = (): void => setSize({ width: own.clientWidth, height: own.clientHeight });
    // A change of the size within the observer's own turn would be reported as an error.
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(own);
    measure();
    return () => observer.disconnect();
  }, []);
  return size;
}

/** The value, once it has stayed the same as JSON for a while. */
export function useSettled<T>(value: T, ms: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [JSON.stringify(value)]);
  return settled;
}
