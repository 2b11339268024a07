package kettle;

import java.util.*;

/** The variables and the log of the step (depth 0), its transformation (1), or a caller. */
public class VariableSpace {

    final Run run = Run.ofThread();
    final int depth;

    VariableSpace(int depth) { this.depth = depth; }
    public String getVariable(String name) { return ask("variable", name); }

    public String getVariable(String name, String fallback) {
        return getVariable(name) == null ? fallback : getVariable(name);
    }

    public String environmentSubstitute(String text) {
        return text == null || (!text.contains("$") && !text.contains("%%")) ? text : ask("expand", text);
    }

    public String[] environmentSubstitute(String[] texts) {
        return Arrays.stream(texts).map(this::environmentSubstitute).toArray(String[]::new);
    }

    public String[] listVariables() { return run.wire.ask("names", depth); }

    public VariableSpace getParentVariableSpace() {
        return ask("caller", null) == null ? null : new VariableSpace(depth + 1);
    }

    public void setVariable(String name, String value) {
        run.answers.clear();
        run.wire.tell("set", depth, name, value);
    }

    public boolean getBooleanValueOfVariable(String name, boolean fallback) {
        return Const.isEmpty(getVariable(name)) ? fallback : getVariable(name).matches("(?i)y|yes|true|1");
    }

    public boolean isBasic() { return run.level >= 3; }
    public boolean isDetailed() { return run.level >= 4; }
    public boolean isDebug() { return run.level >= 5; }
    public boolean isRowLevel() { return run.level >= 6; }
    public void logError(String message) { log(1, message); }
    public void logError(String message, Throwable thrown) { log(1, message + "\n" + thrown); }
    public void logMinimal(String message) { log(2, message); }
    public void logBasic(String message) { log(3, message); }
    public void logDetailed(String message) { log(4, message); }
    public void logDebug(String message) { log(5, message); }
    public void logRowlevel(String message) { log(6, message); }
    public VariableSpace getLogChannel() { return this; }

    String ask(String question, String about) {
        if (depth > 0) return run.wire.ask(question, depth, about)[0];
        List<String> key = Arrays.asList(question, about);
        synchronized (run.answers) {
            if (run.answers.size() > 10000) run.answers.clear();
            if (!run.answers.containsKey(key)) run.answers.put(key, run.wire.ask(question, depth, about)[0]);
            return run.answers.get(key);
        }
    }

    private void log(int level, String message) {
        if (level <= run.level) run.wire.tell("log", depth, level, String.valueOf(message));
    }
}
