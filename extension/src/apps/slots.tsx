// Where apps appear in the panel. Each slot loads its code only when it has something to show.
import { lazy } from "../panel/ui/lazy";
import type { AppCard } from "../protocol.generated";
import { apps } from "./state";
import "./apps.css";

export { hasCards, paneOpen } from "./state";

const Card = lazy(() => import("./Card"));
const Pane = lazy(() => import("./Pane"));
const FollowUp = lazy(() => import("./FollowUp"));
const Launcher = lazy(() => import("./Launcher"));

export function AppCards({ where }: { where: (card: AppCard) => boolean }) {
  return apps.value?.cards.filter(where).map((card) => <Card key={card.page} card={card} />);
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
