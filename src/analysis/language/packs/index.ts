import type { Pack } from "../pack.js";
import { chinese } from "./chinese.js";
import { french } from "./french.js";
import { german } from "./german.js";
import { italian } from "./italian.js";
import { japanese } from "./japanese.js";
import { korean } from "./korean.js";
import { portuguese } from "./portuguese.js";
import { russian } from "./russian.js";
import { spanish } from "./spanish.js";

export const OTHER_PACKS: Pack[] = [spanish, portuguese, french, german, italian, russian, chinese, japanese, korean];
