-- source: mysql
-- target: mysql
-- tries: A table in another database of the target refers to the copy, and the source changes the keys that it refers to.
-- right: The keys are updated, so the other table follows them. Deleting and inserting would empty it.
CREATE TABLE t (id INT PRIMARY KEY);
INSERT INTO t VALUES (1), (2), (3), (4), (5), (6);
-- capture starts
-- in target: DROP DATABASE IF EXISTS reported_notes
-- in target: CREATE DATABASE reported_notes
-- in target: CREATE TABLE reported_notes.n (id INT, FOREIGN KEY (id) REFERENCES reported_copy.t (id) ON UPDATE CASCADE ON DELETE CASCADE)
-- in target: INSERT INTO reported_notes.n SELECT id FROM t
UPDATE t SET id = id + 10;
-- in target: DELETE FROM t WHERE id NOT IN (SELECT id FROM reported_notes.n)
-- in target: DROP DATABASE reported_notes
