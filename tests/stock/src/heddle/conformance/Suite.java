package heddle.conformance;

import heddle.client.Client;
import java.nio.file.Path;

/** What all groups of cases share. Containers can read and write {@code scratch}. */
record Suite(Client client, Path scratch, Transcript transcript) {}
