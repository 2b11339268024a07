package kettle;

import java.util.*;

/** The variables and the log of the step (depth 0), its transformation (1), or a caller. */
public class VariableSpace {

    final Run run = Run.current;
    final int depth;

    VariableSpace(int depth) { this.depth = depth; }
    public String getVariable(String name) { return ask("variable", name); }

    public String getVariable(String name, String fallback) {
        return getVariable(name) == null ? fallback : getVariable(name);
    }

    public String environmentSubstitute(String text) {
        return text == null || (!text.contains("$") && !text.contains("%%")) ? text : ask("expand", text);
    }

    public String[] listVariables() { return Wire.ask("names", depth).get(0); }

    public VariableSpace getParentVariableSpace() {
        return ask("kind", null) == null ? null : new VariableSpace(depth + 1);
    }

    public void setVariable(String name, String value) {
        run.answers.clear();
        Wire.tell("set", depth, name, value);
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
        if (depth > 0) return Wire.ask(question, depth, about).get(0)[0];
        List<String> key = Arrays.asList(question, about);
        if (run.answers.size() > 10000) run.answers.clear();
        if (!run.answers.containsKey(key)) run.answers.put(key, Wire.ask(question, depth, about).get(0)[0]);
        return run.answers.get(key);
    }

    private void log(int level, String message) {
        if (level <= run.level) Wire.tell("log", depth, level, String.valueOf(message));
    }
}
