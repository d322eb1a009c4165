package heddle.driver;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;

/** One line of input: a verb, then arguments and {@code name=value} options. */
record Command(String verb, List<String> arguments, Map<String, String> options) {
  static Command parse(String line) {
    var words = new ArrayList<String>();
    var options = new HashMap<String, String>();
    for (String word : line.strip().split(" +")) {
      String[] pair = word.split("=", 2);
      if (pair.length == 2) {
        options.put(pair[0], pair[1]);
      } else {
        words.add(word);
      }
    }
    return new Command(words.get(0), words.subList(1, words.size()), options);
  }

  String argument(int index) {
    return arguments.get(index);
  }

  boolean has(String option) {
    return options.containsKey(option);
  }

  /** Null if the option is absent. */
  String text(String option) {
    return options.get(option);
  }

  int number(String option, int fallback) {
    return has(option) ? Integer.parseInt(text(option)) : fallback;
  }

  /** From {@code mb}, {@code vcores}, and the options named for custom resource types. */
  Resource size() {
    var size = Resource.newInstance(number("mb", 1024), number("vcores", 1));
    for (var type : size.getResources()) {
      if (has(type.getName())) {
        type.setValue(number(type.getName(), 0));
      }
    }
    return size;
  }
}
