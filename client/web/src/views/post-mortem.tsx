import { sessions } from "../data/api";
import { scope } from "../data/route";
import { explain, receipt } from "../forms/write-form";
import { Icon } from "../parts/icon";

async function download() {
  const request = { ...scope.value, report: true, omitWeakPoints: true };
  try {
    const { report } = await sessions.getSessionStatus(request);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([report], { type: "text/markdown" }));
    link.download = `${request.session}-post-mortem.md`;
    link.click();
    URL.revokeObjectURL(link.href);
  } catch (error) {
    receipt.value = { title: "The post-mortem was not downloaded", notes: [explain(error)] };
  }
}

export function PostMortemButton() {
  return (
    <button type="button" onClick={download}>
      <Icon name="download" />
      Post-mortem
    </button>
  );
}
