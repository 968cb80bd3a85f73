package dev.cistern.api.admin;

import java.util.List;

/**
 * A finished backup.
 *
 * @param stores the number of stores whose logs were copied
 * @param bytes the size of the whole backup
 * @param copiedBytes how much was written, as opposed to shared with the previous backup
 * @param warnings one for each store whose log is not open, and so was not copied
 */
public record BackupResult(String folder, int stores, long bytes, long copiedBytes, List<String> warnings) {}
