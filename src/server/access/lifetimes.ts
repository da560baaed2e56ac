export const SESSION_DAYS = 30;
export const INVITATION_DAYS = 7;
export const SETUP_TOKEN_DAYS = 1;
