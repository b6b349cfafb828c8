import { HostScreen } from "./HostScreen";
import { hostState } from "./host";
import { Toast } from "./ui/Toast";

export function App() {
  const state = hostState.value;
  return (
    <>
      {"detail" in state && <HostScreen fault={state} />}
      <Toast />
    </>
  );
}
