import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Materialized;

/** WordCount BOOTSTRAP STATE_FOLDER: counts the words in "lines", and writes to "counts". */
public final class WordCount {
  public static void main(String[] arguments) {
    var builder = new StreamsBuilder();
    builder.<String, String>stream("lines")
        .flatMapValues(line -> List.of(line.split("\\W+")))
        .groupBy((key, word) -> word)
        .count(Materialized.as("words"))
        .toStream()
        .mapValues(count -> count.toString())
        .to("counts");

    Map<String, Object> settings = Map.of(
        "bootstrap.servers", arguments[0],
        "state.dir", arguments[1],
        "application.id", "word-count",
        "processing.guarantee", "exactly_once_v2",
        "default.key.serde", Serdes.StringSerde.class,
        "default.value.serde", Serdes.StringSerde.class,
        // Without a cache every count is written, so one that is repeated or skipped shows.
        "statestore.cache.max.bytes", 0,
        "repartition.purge.interval.ms", 1000,
        "session.timeout.ms", 10_000);
    var streams = new KafkaStreams(builder.build(), new StreamsConfig(settings));
    streams.setStateListener((state, before) -> {
      if (state == KafkaStreams.State.ERROR) Runtime.getRuntime().halt(1);
    });
    Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
    streams.start();
  }
}
