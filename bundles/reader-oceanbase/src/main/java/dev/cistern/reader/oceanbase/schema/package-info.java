/** Interprets the DDL of OceanBase's MySQL and Oracle tenants. */
@NullMarked
package dev.cistern.reader.oceanbase.schema;

import org.jspecify.annotations.NullMarked;
