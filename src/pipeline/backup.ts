import * as copies from "../store/backup.js";
import { decodeTrace } from "./load.js";

// Each kind of database has its own word index, so a copy from one to the other has to read the traces.
export const backup = copies.backup.bind(null, decodeTrace);
export const restore = copies.restore.bind(null, decodeTrace);
export const moveDatabase = copies.moveDatabase.bind(null, decodeTrace);
