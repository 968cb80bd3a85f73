import { query } from "./api.js";

/** The address of one of a store's tabs. */
export const tabAddress = (store, tab, parameters = {}) => `#/stores/${store}/${tab}${query(parameters)}`;
