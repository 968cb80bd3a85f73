package dev.cistern.api.admin;

/**
 * A key of a store's settings, described for a form.
 *
 * @param defaultText empty if nothing applies when it is not set
 */
public record SettingInfo(String key, String defaultText, String description) {}
