import { SearchX } from "lucide-react";
import { ButtonLink } from "../ui/button.js";
import { Empty } from "../ui/states.js";

export function NotFound() {
  const home = <ButtonLink to="/">Back to Tellwatch</ButtonLink>;
  return <Empty icon={SearchX} title="There is no page at this address" action={home} />;
}
