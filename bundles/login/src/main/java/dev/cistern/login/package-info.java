/** The JAAS realm through which HTTP, SSH and the web console log in. */
@NullMarked
package dev.cistern.login;

import org.jspecify.annotations.NullMarked;
