// Where apps appear in the panel. Each slot loads its code only when it has something to show.
import { lazy } from "../panel/ui/lazy";
import { apps } from "./state";
import "./apps.css";

export { paneOpen } from "./state";

const Card = lazy(() => import("./Card"));
const Pane = lazy(() => import("./Pane"));
const FollowUp = lazy(() => import("./FollowUp"));
const Launcher = lazy(() => import("./Launcher"));

/** The pages of one tool call, of an answer (no `call`), or that the user launched (neither). */
export function AppCards({ turn = "", call = "" }: { turn?: string; call?: string }) {
  const cards = apps.value?.cards.filter((card) => card.turn === turn && card.call === call);
  return cards?.map((card) => <Card key={card.page} card={card} />);
}

/** The pages of the calls that the model is still writing. */
export function StreamingAppCards({ turn }: { turn: string }) {
  return apps.value?.cards.filter((card) => card.turn === turn).map((card) => <Card key={card.page} card={card} />);
}

export function AppPane() {
  const view = apps.value;
  return view?.current ? <Pane view={view} /> : null;
}

export function AppFollowUps() {
  return apps.value?.follow_ups.map((followUp) => <FollowUp key={followUp.id} followUp={followUp} />);
}

export function AppLauncher() {
  return apps.value?.has_servers ? <Launcher /> : null;
}
