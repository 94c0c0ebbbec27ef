import { render } from "preact";
import { App } from "./app";
import { followIdentity } from "./data/identity";
import { followDaemon } from "./data/live";
import { followAddress } from "./data/route";

followIdentity();
followAddress();
followDaemon();
render(<App />, document.getElementById("app") as HTMLElement);
