// Keeps the transcript's end in view while it grows, but only if the user was already there.
import { signal } from "@preact/signals";

const NEAR_END_PX = 24;

export class Follower {
  readonly following = signal(true);
  private lastTop = 0;

  /** Gives a function that stops it. */
  attach(scroller: HTMLElement): () => void {
    const atEnd = () => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop < NEAR_END_PX;
    // Growth alone never moves the position up, so a move up that leaves the end is the user's.
    const notice = (): void => {
      if (atEnd()) this.following.value = true;
      else if (scroller.scrollTop < this.lastTop) this.following.value = false;
      this.lastTop = scroller.scrollTop;
    };
    const toEnd = (): void => {
      scroller.scrollTop = scroller.scrollHeight;
      this.lastTop = scroller.scrollTop;
    };
    const resizing = new ResizeObserver(() => {
      notice();
      if (this.following.peek()) toEnd();
    });
    resizing.observe(scroller);
    resizing.observe(scroller.firstElementChild as Element);
    scroller.addEventListener("scroll", notice, { passive: true });
    // What the user opens must stay under the pointer.
    scroller.addEventListener("click", ({ target }) => {
      if ((target as Element).closest(".fold-head")) this.following.value = false;
    });
    const stop = this.following.subscribe((following) => {
      // The browser's anchoring can move the position up too, which would pass for the user's doing.
      scroller.style.overflowAnchor = following ? "none" : "";
      if (following) toEnd();
    });
    return () => {
      resizing.disconnect();
      stop();
    };
  }

  resume(): void {
    this.following.value = true;
  }
}
