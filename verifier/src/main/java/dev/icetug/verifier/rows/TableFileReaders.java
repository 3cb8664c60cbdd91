package dev.icetug.verifier.rows;

import java.util.concurrent.atomic.AtomicReference;

/** All that reads the files of one table. */
record TableFileReaders(
    FileHasher hasher,
    DeletedPositions positions,
    DeletedKeys keys,
    AtomicReference<Decoded> decoded) {}
