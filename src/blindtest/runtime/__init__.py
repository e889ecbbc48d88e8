"""Getting work done: one queue and failure policy, the sandbox, processes and model clients."""
