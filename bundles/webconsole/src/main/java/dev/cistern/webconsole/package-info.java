/** Serves Cistern's page inside Karaf's web console. The page's source is in {@code resources/web}. */
@NullMarked
package dev.cistern.webconsole;

import org.jspecify.annotations.NullMarked;
