import { RefreshCw } from "lucide-react";
import { request, useWrite } from "../../api/client.js";
import { usePermissions } from "../../api/session.js";
import { plural } from "../../lib/format.js";
import { Button } from "../../ui/button.js";
import { Card } from "../../ui/page.js";
import { Done, Failure } from "../../ui/states.js";

export function ReanalyseCard() {
  const reanalyse = useWrite(() => request("POST", "/reanalyze"));
  if (!usePermissions().canWrite) return null;
  return (
    <Card
      title="Stored traces"
      description="Changes apply to new runs. Stored ones keep their findings and costs until they are analysed again."
    >
      <div className="row wrap">
        <Button icon={RefreshCw} busy={reanalyse.isPending} onClick={() => reanalyse.mutate()}>
          Analyse them again
        </Button>
        <p role="status">{reanalyse.data && <Done>Queued {plural(reanalyse.data.queued, "trace")}</Done>}</p>
      </div>
      <Failure error={reanalyse.error} />
    </Card>
  );
}
