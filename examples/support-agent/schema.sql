CREATE TABLE orders (
  id TEXT PRIMARY KEY,
  customer TEXT NOT NULL,
  paid_cents INTEGER NOT NULL,
  refunded_cents INTEGER NOT NULL DEFAULT 0
);

-- Runs that wait for approval. `state` is JSON.
CREATE TABLE paused_runs (
  id TEXT PRIMARY KEY,
  customer TEXT NOT NULL,
  state TEXT NOT NULL
);

INSERT INTO orders (id, customer, paid_cents) VALUES ('A-1042', 'c-1', 5990), ('A-1043', 'c-2', 1250);
