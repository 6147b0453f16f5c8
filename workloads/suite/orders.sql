-- sqlite3 :memory: ".parameter set @size SIZE" ".read orders.sql"
-- Loads and indexes SIZE orders, then joins, groups, ranks and updates them.
CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, cents INTEGER);
CREATE INDEX orders_by_customer ON orders(customer);

INSERT INTO customers
SELECT value, printf('customer %x', value * 2654435761 % 1000003), value * 7 % 23
FROM generate_series(1, @size / 8 + 1);

WITH RECURSIVE draws(id, state) AS (
  SELECT 1, 12345
  UNION ALL
  SELECT id + 1, (state * 1103515245 + 12345) % 2147483648 FROM draws WHERE id < @size)
INSERT INTO orders
SELECT id, (state >> 8) % (@size / 8 + 1) + 1, 'item ' || ((state >> 12) % 211), (state >> 4) % 9973
FROM draws;

SELECT region, count(*), sum(cents) AS total
FROM orders JOIN customers ON customers.id = customer
GROUP BY region ORDER BY total DESC LIMIT 3;

SELECT item, count(DISTINCT customer) AS buyers FROM orders WHERE item LIKE '%1%'
GROUP BY item ORDER BY buyers DESC, item LIMIT 3;

SELECT sum(place * cents)
FROM (SELECT cents, rank() OVER (PARTITION BY customer ORDER BY cents) AS place FROM orders);

UPDATE orders SET cents = cents * 9 / 10 WHERE customer % 3 = 0;
DELETE FROM orders WHERE cents < 1000;
SELECT count(*), sum(cents) FROM orders;
