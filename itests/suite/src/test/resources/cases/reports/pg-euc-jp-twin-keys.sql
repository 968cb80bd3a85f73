-- source: postgres
-- target: postgres
-- tries: Two keys that differ in EUC_JP and are equal in UTF-8.
-- right: The snapshot stops with the cause.
-- may stop: equal in UTF-8
-- database: ENCODING 'EUC_JP' LOCALE 'C' TEMPLATE template0
CREATE TABLE t (k text PRIMARY KEY, v int);
INSERT INTO t VALUES (E'\xa2\xe8', 1), (E'\xad\xfa', 2);
-- capture starts
