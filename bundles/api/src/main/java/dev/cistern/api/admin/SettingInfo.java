package dev.cistern.api.admin;

/**
 * Describes one setting of a store or sink, for forms and help texts.
 *
 * @param defaultText the default value; empty if there is none
 */
public record SettingInfo(String key, String defaultText, String description) {}
