import type { MaskType } from "./markers.js";

const SQL_TYPE = String.raw`(?:n?(?:var)?char(?:acter)?2?(?: varying)?|(?:tiny|medium|long|ci|n)?text|(?:var)?binary|bytea|[bc]lob|uuid|jsonb?|(?:big|small|tiny)?int(?:eger)?)(?:\((?:\d{1,5}|max)\))?`;
const CONSTRAINT = "not null|null|unique|primary key";
const CODE_TYPE = String.raw`(?:&(?:'\w+ )?|\*|\[\])?(?:str|string|bytes?|number|bool(?:ean)?|object|buffer|uint8array|secret(?:str|bytes|string)|securestring|(?:char|text|string|password)field|(?:datatypes?|sequelize|schema\.types|sa|types)\.[a-z]{3,12})(?:\[\]|[?!])?`;
const GENERIC = String.raw`(?:Optional|Option|Union|Mapped|Annotated|List|Dict|Vec|Array|Promise|Secret|Nullable|Maybe|Record|Arc|Box)[<[][\w<>[\], |.&]{1,60}`;
const TYPE = String.raw`(?:${SQL_TYPE}(?: (?:${CONSTRAINT}))*|${CODE_TYPE}|${GENERIC})(?: ?\| ?(?:null|none|undefined))?`;

const RELEASE = String.raw`\d{1,3}(?:\.[\dx*]{1,3}){0,2}(?:-(?:alpha|beta|rc|next|canary)[.\d]{0,6})?`;
const RANGE = String.raw`(?:[\^~]|[<>=~]=|[<>]) ?${RELEASE}`;
const VERSION = String.raw`(?:${RANGE}|v?(?=\d+\.\d+\.)${RELEASE})(?:(?:,? | \|\| |,)${RANGE}){0,4}|(?:workspace|catalog):[*^~]?`;

/** A variable of a shell, a template or a workflow, and what a manual puts in a secret's place. */
const PLACEHOLDER = String.raw`\$\{[a-z_][a-z_.\d]{0,63}\}|\$?\{\{ ?[a-z_.][\w. -]{0,80}\}\}|\{[a-z_.]{1,40}\}|<(?:your|insert|enter)[a-z _-]{1,40}>|\((?:sensitive|known|hidden|not|no) [a-z ]{1,20}\)|%s|\.{3}|…|\*{3,40}`;

const NO_SECRET = new RegExp(`^(?:${TYPE}|${VERSION}|${PLACEHOLDER})$`, "i");
/** Permissions and options. Any of them could be a password. */
const SETTING = /^(?:read|write|read-only|read-write|inherit|latest)$/;

/** Whether a value under a secret's name says something else about it: its type, a version, or where it comes from. */
export function isNoSecret(value: string, type: MaskType): boolean {
  return value.length <= 100 && (NO_SECRET.test(value) || (type !== "password" && SETTING.test(value)));
}

/** The same for a value whose end is not known; sticky. */
export const NO_SECRET_AHEAD = new RegExp(
  String.raw`(?:${TYPE}|${VERSION}|${PLACEHOLDER})(?=[,;)\]}\x60.]{0,3}(?:\s|$|\\*["'])|, ?[a-z])`,
  "iy",
);
