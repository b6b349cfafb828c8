// The service worker. Each import registers its own listeners and methods.
import "./apps/apps";
import { keepHostConnected } from "./host";
import "./capture";
import "./downloads";
import "./extras";
import "./hooks";
import "./logs";
import "./scripts";
import "./tabs";
import "./ui/ui";

keepHostConnected();
