import { ChevronUp, Paperclip } from "lucide-react";
import { useState } from "react";
import type { Path } from "../../../../../core/conversation/index.js";
import type { Json, Message, RecordedRequest, RecordedResponse } from "../../../../../core/model/index.js";
import type { Mark } from "../../../../../src/analysis/views/types.js";
import { plural, sentenceCase } from "../../../lib/format.js";
import { Payload } from "../../../payload/payload.js";
import { Badge } from "../../../ui/badge.js";
import { ROLE_ICONS } from "../step-parts.js";
import { isBlank } from "./section.js";

const MESSAGES_AT_ONCE = 30;

interface ModelRequestProps {
  spanId: string;
  request: RecordedRequest;
  /** Null where the call is not part of the conversation, so that nothing is known to be old. */
  newMessages: number[] | null;
}

/** What a model was sent, starting at what no earlier call had seen. */
export function ModelRequest({ spanId, request, newMessages }: ModelRequestProps) {
  const { messages, tools, model: _, ...settings } = request;
  const firstNew = newMessages ? (newMessages[0] ?? messages.length) : 0;
  const [from, setFrom] = useState(Math.max(firstNew, messages.length - MESSAGES_AT_ONCE));
  const folded = (summary: string, path: Path, value: Json) => (
    <details>
      <summary>{summary}</summary>
      <Payload content={{ spanId, path, value }} />
    </details>
  );
  return (
    <>
      {from > 0 && (
        <button type="button" className="unfold" onClick={() => setFrom(Math.max(0, from - MESSAGES_AT_ONCE))}>
          <ChevronUp /> {plural(from, "earlier message")}
        </button>
      )}
      {[...messages.entries()].slice(from).map(([index, message]) => (
        <MessageView key={index} spanId={spanId} path={["input", "messages", index]} message={message} foldAt={8} />
      ))}
      {tools && tools.length > 0 && folded(`${plural(tools.length, "tool")} on offer`, ["input", "tools"], tools)}
      {!isBlank(settings) && folded("Settings", ["input"], settings)}
    </>
  );
}

type ModelReplyProps = Pick<MessageViewProps, "spanId" | "marks"> & { response: RecordedResponse };

export function ModelReply({ response, ...view }: ModelReplyProps) {
  return <MessageView {...view} path={["output"]} message={{ ...response, role: "assistant" }} />;
}

interface MessageViewProps {
  spanId: string;
  path: Path;
  message: Message;
  marks?: Mark[];
  foldAt?: number;
}

function MessageView({ spanId, path, message, marks, foldAt }: MessageViewProps) {
  const Icon = ROLE_ICONS[message.role];
  const part = (value: Json, prose: boolean, ...inner: Path) => (
    <Payload content={{ spanId, path: [...path, ...inner], value }} marks={marks} prose={prose} foldAt={foldAt} />
  );
  return (
    <div className="message column">
      <p className="row muted small">
        <Icon /> {sentenceCase(message.role)} {message.name && <code>{message.name}</code>}
        {message.isError && <Badge tone="error">Failed</Badge>}
      </p>
      {message.reasoning && <div className="entry-reasoning">{part(message.reasoning, true, "reasoning")}</div>}
      {message.content && part(message.content, message.role !== "tool", "content")}
      {[...(message.toolCalls ?? []).entries()].map(([index, call]) => (
        <div key={index} className="message-call">
          <b className="mono">{call.name}</b>
          {part(call.arguments, false, "toolCalls", index, "arguments")}
        </div>
      ))}
      {message.attachments && message.attachments.length > 0 && (
        <details>
          <summary>
            <Paperclip /> {plural(message.attachments.length, "attachment")}
          </summary>
          {part(message.attachments, false, "attachments")}
        </details>
      )}
    </div>
  );
}
